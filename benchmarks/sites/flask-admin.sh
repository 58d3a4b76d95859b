#!/bin/bash
# Flask-Admin, in Portuguese, over 1,500 ISO 3166-2 subdivisions, with its search box and filters.
# A hook of the view keeps only the first 200 matches.
source "$(dirname "$0")/lib.sh"

build() {
    pypi flask-admin==1.6.1 flask-babel==4.0.0 'flask~=3.0.0' 'wtforms~=3.1.0' 'sqlalchemy~=2.0.0' 'setuptools<80'
    unpack iso-codes
    records subdivisions 1500
    sqlite_table original.db places 'code text PRIMARY KEY' 'name text' 'country text' 'type text'
    cat >register.py <<'PYTHON'
from flask import Flask
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_babel import Babel
from sqlalchemy import Table, create_engine
from sqlalchemy.orm import declarative_base, scoped_session, sessionmaker

engine = create_engine("sqlite:///places.db")
Base = declarative_base()

class Place(Base):
    __table__ = Table("places", Base.metadata, autoload_with=engine)

class Places(ModelView):
    column_display_pk = can_set_page_size = True
    column_searchable_list = "code", "name"
    column_filters = "country", "type"

    def get_list(self, page, *arguments, page_size=None, **options):
        count, query = super().get_list(0, *arguments, execute=False, page_size=200)
        size = page_size or self.page_size
        return min(count, 200), query.all()[page * size :][:size]

app = Flask(__name__)
app.secret_key = "a benchmark on the loopback interface"
Babel(app, default_locale="pt_BR")
Admin(app, template_mode="bootstrap4").add_view(Places(Place, scoped_session(sessionmaker(engine))))
PYTHON
}
prepare
cp original.db places.db # Any visitor may edit it.
wsgi_server register:app

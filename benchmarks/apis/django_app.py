"""Django REST framework over cities.db, with each of its three paginators."""

from django.conf import settings

settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "rest_framework"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "cities.db"}},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    STATIC_URL="/static/",
    REST_FRAMEWORK={"PAGE_SIZE": 50},
)

from django.core.wsgi import get_wsgi_application  # noqa: E402

application = get_wsgi_application()

from django.db import models  # noqa: E402
from django.urls import path  # noqa: E402
from rest_framework import generics, pagination, serializers  # noqa: E402


class City(models.Model):
    code = models.TextField(primary_key=True)
    name = models.TextField()
    country = models.TextField()
    population = models.IntegerField()

    class Meta:
        app_label, db_table, ordering = "cities", "cities", ("code",)


class CitySerializer(serializers.ModelSerializer):
    class Meta:
        model, fields = City, "__all__"


class Pages(pagination.PageNumberPagination):
    page_size_query_param, max_page_size = "page_size", 200


class Cursors(pagination.CursorPagination):
    ordering, page_size = "code", 100


PAGINATORS = {"pages": Pages, "offsets": pagination.LimitOffsetPagination, "cursors": Cursors}
COMMON = {"queryset": City.objects.all(), "serializer_class": CitySerializer}
urlpatterns = [
    path(f"{name}/", generics.ListAPIView.as_view(pagination_class=paginator, **COMMON))
    for name, paginator in PAGINATORS.items()
]

#!/bin/bash
# Redmine's search, with an issue for each of 1,200 commits to three GNU projects.
source "$(dirname "$0")/lib.sh"
need redmine redmine-sqlite puma
export RAILS_ENV=production DATABASE_URL=sqlite3:$STATE/redmine.db SCHEMA=$STATE/schema.rb

redmine() { (cd /usr/share/redmine && "$@"); }

build() {
    unpack coreutils findutils sed
    records changelog 1200 '/issues/{id}'
    redmine bin/rake db:migrate >/dev/null
    cat >load.rb <<'RUBY'
Redmine::DefaultData::Loader.load("en")
Setting.notified_events = []
Setting.self_registration = "0"
admin = User.find_by!(login: "admin")
admin.update!(password: SecureRandom.hex)
Issue.transaction do
  File.foreach("#{ENV['STATE']}/truth.jsonl") do |line|
    row = JSON.parse(line)
    project = Project.find_or_create_by!(name: row["project"], identifier: row["project"])
    issue = Issue.create!(project: project, tracker: Tracker.first, author: admin,
                          subject: row["title"], description: row["text"])
    issue.update_columns(created_on: row["date"], updated_on: row["date"])
  end
end
RUBY
    redmine bin/rails runner "$STATE/load.rb"
}
prepare
# The stock robots.txt forbids searching, which would leave nothing to measure.
cat >"$STATE/config.ru" <<'RUBY'
require "/usr/share/redmine/config/environment"
map("/robots.txt") { run ->(_) { [200, { "Content-Type" => "text/plain" }, [""]] } }
run Rails.application
RUBY
cd /usr/share/redmine
exec puma --config - --threads 1:4 --bind "tcp://127.0.0.1:$PORT" "$STATE/config.ru"

"""The baseline. Prints each record that dlt finds at an address, then the number of requests."""

import json
import sys
from itertools import islice

import requests
from dlt.sources.helpers.rest_client import RESTClient

MOST_PAGES = 5000


class CountingSession(requests.Session):
    sent = 0

    def send(self, *args, **kwargs):
        self.sent += 1
        return super().send(*args, **kwargs)


url, session = sys.argv[1], CountingSession()
client = RESTClient(url, headers={"Accept": "application/json"}, session=session)
try:
    for page in islice(client.paginate(url), MOST_PAGES):
        for record in page:
            print(json.dumps(record))
except (requests.RequestException, ValueError) as error:  # Such as a reply in XML.
    print(error, file=sys.stderr)
print(session.sent)

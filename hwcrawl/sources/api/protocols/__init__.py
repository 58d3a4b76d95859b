"""Published API protocols, one small class for each."""

from hwcrawl.sources.api.protocols.arcgis import ArcGis
from hwcrawl.sources.api.protocols.base import ApiProtocol, Constraint
from hwcrawl.sources.api.protocols.ckan import CkanCatalogue, CkanDataStore
from hwcrawl.sources.api.protocols.csw import Csw
from hwcrawl.sources.api.protocols.elasticsearch import Elasticsearch
from hwcrawl.sources.api.protocols.graphql import GraphQL
from hwcrawl.sources.api.protocols.meilisearch import Meilisearch
from hwcrawl.sources.api.protocols.oai import OaiPmh
from hwcrawl.sources.api.protocols.odata import EarlyOData, OData
from hwcrawl.sources.api.protocols.ogc import OgcFeatures
from hwcrawl.sources.api.protocols.socrata import Socrata
from hwcrawl.sources.api.protocols.solr import Solr

PROTOCOLS: tuple[ApiProtocol, ...] = (
    ArcGis(),
    CkanCatalogue(),
    CkanDataStore(),
    Csw(),
    Elasticsearch(),
    Meilisearch(),
    OaiPmh(),
    OData(),
    EarlyOData(),
    OgcFeatures(),
    Socrata(),
    Solr(),
    GraphQL(),
)
NO_PROTOCOL = ApiProtocol()

__all__ = ["NO_PROTOCOL", "PROTOCOLS", "ApiProtocol", "Constraint"]

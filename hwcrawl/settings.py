"""hwcrawl's own project: the add-on, less the parts of Scrapy that it never uses."""

BOT_NAME = "hwcrawl"
SPIDER_MODULES = ["hwcrawl.spiders"]
COMMANDS_MODULE = "hwcrawl.cli.crawl"
ADDONS = {"hwcrawl.addon.Addon": 0}

# Progress and the summary take the log's place; `-L DEBUG` brings it back.
LOG_LEVEL = "WARNING"
LOG_FORMATTER = "hwcrawl.middlewares.stock.LogFormatter"
LOG_VERSIONS: list[str] = []

# Only each host's own limit applies, so a slow or paused site holds up no other.
CONCURRENT_REQUESTS = 0
REACTOR_THREADPOOL_MAXSIZE = 32
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"
SCHEDULER_MEMORY_QUEUE = "scrapy.squeues.FifoMemoryQueue"

# Scrapy's default resolver knows no IPv6, not even a literal such as [::1].
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"

# Every request must end in its callback or errback, whatever its status, length or history.
DUPEFILTER_CLASS = "scrapy.dupefilters.BaseDupeFilter"
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}

DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware": None,
    "hwcrawl.middlewares.stock.MetaRefreshMiddleware": 580,
    "hwcrawl.middlewares.stock.RedirectMiddleware": 600,
}
DOWNLOAD_HANDLERS = dict.fromkeys(("data", "file", "ftp", "s3"))

# Scrapy imports even the extensions that are turned off, and its consoles are slow to import.
EXTENSIONS_BASE = {
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.logcount.LogCount": 0,
    "scrapy.extensions.memusage.MemoryUsage": 0,
    "scrapy.extensions.throttle.AutoThrottle": 0,
}

# The check reads each callback's source at start-up.
WARN_ON_GENERATOR_RETURN_VALUE = False

# A site has few requests pending, but keeps sample pages, which Scrapy would take for a backlog.
RESPONSE_MAX_ACTIVE_SIZE = 0

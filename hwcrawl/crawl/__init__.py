"""Runs a job as Scrapy requests: learns the site, asks the queries and keeps the ledger."""

"""What a text database is about: QProber's classification, content summaries and CORI."""

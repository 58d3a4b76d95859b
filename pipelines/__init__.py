"""Item pipelines that label, count and summarise pages."""

"""What the user sees of a run: progress, the summary, `summary.json` and `report.html`."""

"""One thin spider for each job."""

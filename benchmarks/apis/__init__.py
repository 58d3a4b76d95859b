"""Real API servers, harvested from their address alone."""

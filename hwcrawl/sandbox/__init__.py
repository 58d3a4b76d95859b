"""Hidden databases in memory, and the demo site over one."""

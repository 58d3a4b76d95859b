"""What each spider does at one site, written as errands."""

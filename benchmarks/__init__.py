"""`make bench`: methodpack and its peers on the same jobs."""

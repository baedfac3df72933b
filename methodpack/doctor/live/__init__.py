"""Running a real host against a fake model API, to see what it sends."""

"""From results to points, and to the files that a course platform imports."""

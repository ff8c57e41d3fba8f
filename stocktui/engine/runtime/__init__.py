"""What any program needs: paths, the log, limits, the database, HTTP and child processes."""

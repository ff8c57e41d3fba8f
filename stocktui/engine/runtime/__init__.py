"""What any program needs: paths, limits, the database, HTTP and child processes."""

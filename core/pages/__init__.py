"""What the benchmark's report and a batch's share: each is one HTML page that needs no other file and no script."""

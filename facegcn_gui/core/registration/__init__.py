"""Lay a model of the skin on a scan, so that the same skin can be compared between scans."""

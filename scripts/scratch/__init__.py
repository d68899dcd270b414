"""Disposable PostgreSQL servers with snowprune installed, for the demo, tests and benchmark."""

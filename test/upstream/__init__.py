"""PostgreSQL's own test suites, run with either access method as the default.

source       fetches Debian's source package
suites       runs the suites on a scratch server
statements   tells whether a result is a plan, or has its row order open
transcripts  sets plans and that order aside in a test's output
"""

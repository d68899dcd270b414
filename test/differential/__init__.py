"""A seeded tester that gives a snowprune table and a heap twin the same rows and queries.

column_types  the types, and how to spell their values
tables        columns filled by a distribution
loading       the routes by which rows reach a table
changes       UPDATE, DELETE, MERGE, upserts and locks, alone and in transactions
definitions   indexes, other DDL and maintenance; add a statement to Definer.STEPS
conditions    WHERE clauses; add a form to Conditions.LEAVES
queries       whole queries; add joins and grouping to SHAPES
twins         runs statements on both tables, compares, and keeps the replay script
scenario      one seed's tables, settings and queries
"""

"""Which documents match this query, and where?"""

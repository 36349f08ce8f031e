"""How tied is each term to each class, and which do we keep?"""

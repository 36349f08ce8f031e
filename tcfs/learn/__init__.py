"""How well do the kept terms classify?"""

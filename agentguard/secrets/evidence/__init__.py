"""Evidence for and against a value that has no known shape, about its name, the value itself and its surroundings.

Each piece is declared once, with its reason and a sample on each side. `weighing` alone turns them into a verdict.
"""

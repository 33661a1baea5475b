"""Python, TypeScript and JavaScript, lowered to one small language."""

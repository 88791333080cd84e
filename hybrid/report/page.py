def render(o): return ""

from hybrid.cli import app

app(prog_name="hybrid")

"""A small server on MCP's Python SDK. It serves HTTP on the port that it is given, or else stdio."""

import base64
import sys

from mcp.server.fastmcp import FastMCP, Image
from pydantic import BaseModel

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="

port = int(sys.argv[1]) if len(sys.argv) > 1 else 0
server = FastMCP("shapes", host="127.0.0.1", port=port)


class Size(BaseModel):
    """A rectangle's sides. As an argument, it puts a $ref in the schema."""

    width: int
    height: int


@server.tool()
def turn(size: Size) -> Size:
    """Swap the sides."""
    return Size(width=size.height, height=size.width)


@server.tool()
def draw() -> Image:
    """Draw one pixel."""
    return Image(data=base64.b64decode(PIXEL), format="png")


@server.tool()
def fail() -> str:
    """Raise an error."""
    message = "out of ink"
    raise ValueError(message)


server.run("streamable-http" if port else "stdio")

"""The official SDK on the functions that Functray serves, with arrays as lists."""

import sys

from mcp.server.mcpserver import MCPServer

sys.path.insert(0, sys.argv[1])
import steps

server = MCPServer("peer", log_level="WARNING")


@server.tool(structured_output=False)
async def noise(count: int) -> dict:
    return {"result": steps.noise(count).tolist()}


@server.tool(structured_output=False)
async def scale(samples: list[float], gain: float) -> dict:
    return {"result": steps.scale(samples, gain).tolist()}


@server.tool()
async def peak(samples: list[float]) -> float:
    return steps.peak(samples)


server.run()

"""Takes the OpenAI Agents SDK for Python through the steps of responses_test.go."""

import asyncio
import os

import agents
import openai
from agents import Runner
from pydantic import BaseModel


class Sum(BaseModel):
    sum: int


@agents.function_tool
def weather(city: str) -> str:
    """Tell a city's weather."""
    return f"Snow in {city}"


def agent(**options: object) -> agents.Agent:
    return agents.Agent(name="Helper", model=os.environ["MODEL"], **options)


async def stream_until_cut() -> str:
    """Return the id of the response that was being streamed."""
    text = ""
    try:
        async for event in Runner.run_streamed(agent(), "Stream").stream_events():
            kind = event.data.type if event.type == "raw_response_event" else ""
            if kind == "response.created":
                response_id = event.data.response.id
            if kind == "response.output_text.delta":
                text += event.data.delta
                if text == "five six":
                    print("streaming:", text)
    except Exception:  # noqa: BLE001 - which one depends on the client's HTTP library
        print("cut")
    return response_id


async def main() -> None:
    agents.set_tracing_disabled(True)  # traces go to OpenAI's own servers
    # The default of two retries lasts about a second and a half, and a busy machine takes longer to restart.
    client = openai.AsyncOpenAI(max_retries=10)
    agents.set_default_openai_client(client, use_for_tracing=False)
    print("ready")

    print("plain:", (await Runner.run(agent(), "Plain")).final_output)

    async with client.responses.stream(response_id=await stream_until_cut()) as resumed:
        print("recovered:", (await resumed.get_final_response()).output_text)

    print("tools:", (await Runner.run(agent(tools=[weather]), "Weather")).final_output)

    server = {"type": "mcp", "server_label": "lab", "require_approval": "always"}
    saver = agent(tools=[agents.HostedMCPTool(tool_config=server, on_approval_request=lambda _: {"approve": True})])
    approved = await Runner.run(saver, "Save")
    print("approved:", approved.final_output)
    history = [*approved.to_input_list(), {"role": "user", "content": "Thanks"}]
    print("next:", (await Runner.run(saver, history)).final_output)

    print("structured:", (await Runner.run(agent(output_type=Sum), "Sum")).final_output.sum)


asyncio.run(main())

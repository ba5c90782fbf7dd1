"""Uses a WebSocket and a compaction with OpenAI's Python client, and a WebSocket with its Agents SDK."""

import os

import agents
import openai
from openai.resources.responses.responses import ResponsesConnection
from openai.types.responses import ResponsesServerEvent

client = openai.OpenAI()
model = os.environ["MODEL"]


def wait_for(connection: ResponsesConnection, kind: str) -> ResponsesServerEvent:
    for event in connection:
        if event.type == kind:
            return event
        assert event.type != "error", event
    raise AssertionError(f"the connection closed before {kind}")


with client.responses.connect() as connection:
    connection.response.create(model=model, input="Bees", store=False)
    first = wait_for(connection, "response.completed").response
    connection.response.steer(previous_response_id=first.id, input="Wasps")
    print("steered:", wait_for(connection, "response.completed").response.output_text)

compaction = client.responses.compact(model=model, input=[{"role": "user", "content": "Bees"}, *first.output])
following = client.responses.create(model=model, input=[*compaction.output, {"role": "user", "content": "Hives"}])
print("compacted:", following.output_text)


@agents.function_tool
def weather(city: str) -> str:
    return f"Snow in {city}"


agents.set_tracing_disabled(True)
agents.set_default_openai_responses_transport("websocket")
result = agents.Runner.run_sync(agents.Agent(name="Forecaster", model=model, tools=[weather]), "Weather")
print("agent:", result.final_output)

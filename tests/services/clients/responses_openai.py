"""Takes OpenAI's Python client through the steps of responses_test.go."""

import os

import openai
from pydantic import BaseModel


class Weather(BaseModel):
    city: str


class Sum(BaseModel):
    sum: int


# The default of two retries lasts about a second and a half, and a busy machine takes longer to restart.
responses = openai.OpenAI(max_retries=10).responses
model = os.environ["MODEL"]
print("ready")

print("plain:", responses.create(model=model, input="Plain").output_text)

events = []


def text_so_far() -> str:
    return "".join(event.delta for event in events if event.type == "response.output_text.delta")


try:
    for event in responses.create(model=model, input="Stream", background=True, stream=True):
        events.append(event)
        if text_so_far() == "five six":
            print("streaming: five six")
except Exception:  # noqa: BLE001 - which one depends on the client's HTTP library
    print("cut")
with responses.stream(response_id=events[0].response.id, starting_after=events[-1].sequence_number) as resumed:
    events.extend(resumed)
    if resumed.get_final_response().output_text == text_so_far():
        print("recovered:", text_so_far())

tools = [openai.pydantic_function_tool(Weather, name="weather")]
history = [{"role": "user", "content": "Weather"}]
with responses.stream(model=model, input=history, tools=tools) as stream:
    calling = stream.get_final_response()
call = calling.output[-1]
result = {"type": "function_call_output", "call_id": call.call_id, "output": f"Snow in {call.parsed_arguments.city}"}
print("tools:", responses.parse(model=model, input=[*history, *calling.output, result], tools=tools).output_text)

asking = responses.create(model=model, input="Save")
approval = {"type": "mcp_approval_response", "approval_request_id": asking.output[-1].id, "approve": True}
with responses.stream(model=model, input=[approval], previous_response_id=asking.id) as stream:
    approved = stream.get_final_response()
print("approved:", approved.output_text)
following = responses.create(model=model, input="Thanks", previous_response_id=approved.id)
print("next:", following.output_text)

print("structured:", responses.parse(model=model, input="Sum", text_format=Sum).output_parsed.sum)

items = list(responses.input_items.list(following.id, limit=2))
spare = responses.create(model=model, input="Endless", background=True)
status = responses.cancel(spare.id).status
responses.delete(spare.id)
try:
    responses.retrieve(spare.id)
except openai.NotFoundError as error:
    print("managed:", len(items), status, error.status_code)

"""Takes OpenAI's Python client through the steps of completions_test.go."""

import openai
from pydantic import BaseModel


class Weather(BaseModel):
    city: str


class Sum(BaseModel):
    sum: int


# The default of two retries lasts about a second and a half, and a busy machine takes longer to restart.
client = openai.OpenAI(max_retries=10)
completions = client.chat.completions
model = client.models.list().data[0].id


def ask(content: str) -> dict:
    return {"model": model, "messages": [{"role": "user", "content": content}]}


print("ready")
print("plain:", completions.create(**ask("Plain")).choices[0].message.content)

text = ""
stream = completions.create(**ask("Stream"), stream=True)
try:
    for chunk in stream:
        text += chunk.choices[0].delta.content or ""
        if text == "five six":
            print("streaming:", text)
except Exception:  # which one depends on the client's HTTP library
    print("cut")
print("recovered:", completions.retrieve(chunk.id).choices[0].message.content)

run = ask("Weather") | {"tools": [openai.pydantic_function_tool(Weather, name="weather")]}
with completions.stream(**run) as events:
    message = events.get_final_completion().choices[0].message
call = message.tool_calls[0]
result = f"Snow in {call.function.parsed_arguments.city}"
run["messages"] += [message, {"role": "tool", "tool_call_id": call.id, "content": result}]
print("tools:", completions.create(**run).choices[0].message.content)

print("structured:", completions.parse(**ask("Sum"), response_format=Sum).choices[0].message.parsed.sum)

try:
    completions.create(**ask("Odds"), logprobs=True)
except openai.BadRequestError as error:
    print("refused:", error.status_code, error.param)

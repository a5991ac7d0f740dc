"""A scripted chat message as each of the three protocols sends it, and reading what a request holds."""

import json
import re
import time
from base64 import b64decode

RUN, VIEW = "(run)", "(view)"
_TOOLS = {  # by the name of an agent's shell: that tool's argument, then its tool for pictures and the arguments
    "shell": ("command", "show", "path", {}),
    "terminal": ("command", "file_editor", "path", {"command": "view"}),
    "exec_command": ("cmd", "view_image", "path", {}),
    "Bash": ("command", "Read", "file_path", {}),
}


def spoken(message, request, number):
    """Every reply costs 100 tokens in, 40 of them cached, and 10 out."""
    message = dict(message)
    cut_off = message.pop("cut_off", False)
    time.sleep(message.pop("after_s", 0))
    if "tool_calls" in message:
        message["tool_calls"] = [_for_agent(call, request, number) for call in message["tool_calls"]]
    speak = {"completions": _chat, "responses": _responses, "messages": _messages}[request["path"].rpartition("/")[2]]
    whole, events = speak(message, cut_off, number)
    if not request.get("stream"):
        return json.dumps(whole)
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def pictures_in(request):
    found = re.findall(r'(?:;base64,|"data": ")([\w+/=]+)"', json.dumps(request))
    return [b64decode(content) for content in found]


def text_in(value):
    """All of a request's texts, less its pictures."""
    if isinstance(value, dict | list):
        return "\n".join(map(text_in, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) and not re.fullmatch(r"\S{1000,}", value) else ""


def _for_agent(call, request, number):
    kind, text = call["function"]["name"], call["function"]["arguments"]
    if kind not in (RUN, VIEW):
        return call
    offered = {tool.get("function", tool).get("name") for tool in request.get("tools", ())}
    shell = next(iter(offered & _TOOLS.keys()), "shell")
    command, viewer, path, more = _TOOLS[shell]
    if kind == RUN:
        name, arguments = shell, {command: text}
    else:
        name, arguments = viewer, {path: text or re.findall(r"Picture: (/\S+\.png)", text_in(request))[-1], **more}
    return call | {"id": f"call_{number}", "function": {"name": name, "arguments": json.dumps(arguments)}}


def _chat(message, cut_off, number):
    reason = "length" if cut_off else "tool_calls" if "tool_calls" in message else "stop"
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 40}}
    return {
        "id": f"chat_{number}",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": usage,
    }, []


def _responses(message, cut_off, number):
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": message["content"]}]}
    items = [
        {"type": "function_call", "call_id": call["id"], **call["function"]} for call in message.get("tool_calls", ())
    ]
    usage = {
        "input_tokens": 100,
        "output_tokens": 10,
        "total_tokens": 110,
        "input_tokens_details": {"cached_tokens": 40},
    }
    status = "incomplete" if cut_off else "completed"
    whole = {"id": f"resp_{number}", "status": status, "output": items or [said], "usage": usage}
    return whole, [
        {"type": "response.created", "response": {"id": whole["id"]}},
        *({"type": "response.output_item.done", "item": item} for item in whole["output"]),
        {"type": f"response.{status}", "response": whole},
    ]


def _messages(message, cut_off, number):
    if call := next(iter(message.get("tool_calls", ())), None):
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        start, reason = {"type": "tool_use", "id": call["id"], "name": name, "input": {}}, "tool_use"
        block, delta = start | {"input": json.loads(arguments)}, {"type": "input_json_delta", "partial_json": arguments}
    else:
        start, reason = {"type": "text", "text": ""}, "max_tokens" if cut_off else "end_turn"
        block, delta = start | {"text": message["content"]}, {"type": "text_delta", "text": message["content"]}
    usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 1}
    opening = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": usage,
    }
    return opening | {"content": [block], "stop_reason": reason, "usage": usage | {"output_tokens": 10}}, [
        {"type": "message_start", "message": opening},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    ]

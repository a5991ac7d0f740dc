"""Gives OpenHands one message from stdin and lets it work. Runs in its environment, where this package is not."""

import json
import sys
from pathlib import Path
from uuid import UUID


def main() -> None:
    from openhands.sdk import LLM, Agent, AgentContext, Conversation, ImageContent, Message, TextContent, Tool
    from openhands.tools.file_editor import FileEditorTool
    from openhands.tools.terminal import TerminalTool

    order = json.load(sys.stdin)
    llm = LLM(
        model=f"openai/{order['model']}",
        base_url=f"{order['url']}/v1",
        api_key=order["key"],
        usage_id="agent",
        timeout=order["patience_s"],
        num_retries=0,
        capability_overrides={"supports_vision": True},  # else a model that it does not know is never asked
    )
    terminal = {"terminal_type": "subprocess", "no_change_timeout_seconds": order["patience_s"]}
    agent = Agent(
        llm=llm,
        tools=[Tool(name=TerminalTool.name, params=terminal), Tool(name=FileEditorTool.name)],
        # The time of day would keep the system prompt from being cached.
        agent_context=AgentContext(system_message_suffix=order["instruction"], current_datetime=None),
    )
    conversation = Conversation(
        agent=agent,
        workspace=Path.cwd(),
        persistence_dir=Path.home() / "conversations",
        conversation_id=UUID(int=1),  # a second run takes the first one up
        max_iteration_per_run=sys.maxsize,
        visualizer=None,
    )
    content = [
        TextContent(text=part["text"]) if "text" in part else ImageContent(image_urls=[part["image_url"]["url"]])
        for part in order["content"]
    ]
    conversation.send_message(Message(role="user", content=content))
    conversation.run()
    conversation.close()


if __name__ == "__main__":
    main()

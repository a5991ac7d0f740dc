"""The commands that are whole jobs rather than calls on a scene. They run in the client's process."""

from theodolite.cli.research_jobs import research_jobs
from theodolite.toolkit import grammar
from theodolite.toolkit.calls import parser_for
from theodolite.toolkit.declare import Arg, Command
from theodolite.toolkit.table import COMMANDS

_JOBS = (
    Command(
        "ask",
        "Answer a question by measuring. With INPUT, build the scene from it first.",
        "theodolite.cli.ask:ask",
        (
            Arg("question", "QUESTION", "the question, with its options if any", required=True, positional=True),
            *COMMANDS["recon"].args,
            Arg("harness", "H", "builtin (the default with a model), openhands, codex, claude, kernel or offline"),
            Arg("model", "M", "the language model (else $THEO_MODEL); its key is $THEO_API_KEY"),
            Arg("base_url", "U", "an OpenAI-compatible endpoint (else $THEO_BASE_URL)"),
            Arg("max_steps", "N", "the most turns that the model gets", grammar.positive_count),
            Arg("max_seconds", "S", "the most time that it gets, once the scene is built", grammar.number),
            Arg("max_tokens", "N", "the most tokens, in and out, that it may use", grammar.positive_count),
            Arg("without", "PART,...", "switch off tools, memory, model-perception or conclusions"),
            Arg("unconfined", "", "let a coding agent run with no sandbox, with your files and network"),
            Arg("interface", "I", "kernel: how the model acts: code (the default), single-pass or react"),
            Arg("plan", "", "kernel: have the model make a plan first"),
            Arg("reflect", "", "kernel: have the model review each answer, and send it back twice at most"),
            Arg("no_readouts", "", "kernel: withhold the scene's commands, which gives the published baseline"),
            Arg("max_failures", "N", "kernel: the most failed steps in a row (5)", grammar.positive_count),
            Arg("max_tool_calls", "N", "kernel: the most calls of tools, vlm and scene", grammar.positive_count),
            Arg("cell_seconds", "S", "kernel: how long a cell may compute (120)", grammar.number),
            Arg("kernel_gb", "GB", "kernel: the most memory that it may take (4)", grammar.number),
        ),
        'ask "How high is the top of the dining table?" my_scan',
    ),
    Command(
        "demo",
        "Measure a built-in rendered room with the real models, and compare with the truth.",
        "theodolite.cli.demo:demo",
        example="demo",
    ),
    Command(
        "view",
        "Open the scene in 3D in a browser, with its boxes and cameras. Click two things to measure.",
        "theodolite.cli.view:view",
        (
            *(arg for arg in COMMANDS["export"].args if arg.name == "frame"),
            Arg("port", "N", "the port on 127.0.0.1 (else any free one)", grammar.positive_count),
        ),
        "view",
    ),
    Command(
        "mcp",
        "Serve the commands on a scene to an MCP client, on stdin and stdout.",
        "theodolite.cli.mcp:mcp",
        example="mcp --scene my_scene",
    ),
    Command(
        "skill",
        "Teach your coding agent to use theo: install the skill for Claude Code, Codex and OpenHands.",
        "theodolite.cli.skill:skill",
        (
            Arg("agents", "AGENT", "claude, codex or openhands (else all three)", many=True, positional=True),
            Arg("project", "", "install it in the current folder, not in your home"),
            Arg("print", "", "show the skill, and install nothing"),
        ),
        "skill claude",
    ),
    Command(
        "doctor",
        "Say what is available on this machine, and how to get the rest. Downloads nothing.",
        "theodolite.cli.doctor:doctor",
        example="doctor",
    ),
    Command(
        "batch",
        "Run one command a line from stdin, and print one reply for each.",
        "theodolite.cli.batch:batch",
        example="batch --json < commands.txt",
    ),
    Command("stop", "End the resident process now, and free its memory.", "theodolite.cli.stop:stop", example="stop"),
)

JOBS = {job.name: job for job in (*_JOBS, *research_jobs(ask=_JOBS[0]))}


def run_job(argv: list[str]) -> int:
    """A job's function takes its arguments, `scene` and `as_json`, prints for itself and returns the exit status."""
    job = JOBS[argv[0]]
    parser = parser_for(job)
    # Intermixed parsing allows INPUT after a flag, but loses a "--".
    arguments = vars(parser.parse_args(argv[1:]) if "--" in argv else parser.parse_intermixed_args(argv[1:]))
    return int(job.load()(as_json=arguments.pop("json"), **arguments))

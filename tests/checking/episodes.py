from theodolite.toolkit.session import Objection


def outcome(scene, question, calls, value, cite=False):
    """The objection's message, or else what the check made of the answer."""
    if question:
        scene.question(question)
    ids = [scene.run(call.strip()).id for call in calls.split(";") if call]
    try:
        return scene.answer(value, from_=ids if cite else []).rows[0]["check"]
    except Objection as objection:
        return objection.message

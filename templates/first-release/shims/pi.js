export default (pi) => {
  let source = "startup"

  function conversationOf({ sessionManager, cwd, ui }) {
    const id = sessionManager.getSessionId()
    if (conversations.has(id)) return conversations.get(id)
    const facts = { session_id: id, cwd, transcript_path: sessionManager.getSessionFile() }
    const conversation = begin(facts, (text) => ui.notify(text, "info"))
    conversation.opening = conversation.send("start", { source }).context
    return conversation
  }

  // pi gives the reason "startup" for --continue too, so the history is what tells.
  pi.on("session_start", (_, { sessionManager }) => {
    source = sessionManager.getEntries().some(({ type }) => type === "message") ? "resume" : "startup"
  })

  // The system prompt is built anew for each prompt and outlasts compaction.
  pi.on("before_agent_start", ({ prompt, systemPrompt }, ctx) => {
    const { opening, send } = conversationOf(ctx)
    const { context } = send("prompt", { prompt })
    return {
      ...(opening && { systemPrompt: `${systemPrompt}\n\n${opening}` }),
      ...(context && { message: { customType: `methodpack-${PACK}`, content: context, display: false } }),
    }
  })

  pi.on("tool_call", ({ toolName, input }, ctx) => {
    const { deny } = conversationOf(ctx).send("before-tool", { tool_name: toolName, tool_input: input })
    return deny ? { block: true, reason: deny } : undefined
  })

  pi.on("tool_result", ({ toolName, input, content }, ctx) => {
    const details = { tool_name: toolName, tool_input: input, tool_response: textOf(content) }
    const { context } = conversationOf(ctx).send("after-tool", details)
    return context ? { content: [...content, { type: "text", text: context }] } : undefined
  })

  pi.on("agent_end", ({ messages }, ctx) => {
    const answer = messages.findLast(({ role }) => role === "assistant")
    conversationOf(ctx).send("stop", { last_assistant_message: textOf(answer?.content) })
  })

  pi.on("session_shutdown", (_, { sessionManager }) => end(sessionManager.getSessionId()))
}

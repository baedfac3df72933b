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

  // Only here can a prompt be refused.
  pi.on("input", ({ text }, ctx) => {
    const conversation = conversationOf(ctx)
    const { context, block } = conversation.send("prompt", { prompt: text })
    conversation.context = context
    if (!block) return { action: "continue" }
    if (ctx.hasUI) ctx.ui.notify(block, "warning")
    else console.error(block)
    return { action: "handled" }
  })

  // The system prompt is built anew for each prompt and outlasts compaction.
  pi.on("before_agent_start", ({ prompt, systemPrompt }, ctx) => {
    const { opening, context } = conversationOf(ctx)
    conversationOf(ctx).context = ""
    return {
      ...(opening && { systemPrompt: `${systemPrompt}\n\n${opening}` }),
      ...(context && { message: { customType: `methodpack-${PACK}`, content: context, display: false } }),
    }
  })

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const { deny, ask, halt } = conversationOf(ctx).send("before-tool", { tool_name: toolName, tool_input: input })
    if (ask && !(ctx.hasUI && (await ctx.ui.confirm(`Allow ${toolName}?`, ask)))) return { block: true, reason: ask }
    if (halt) {
      if (ctx.hasUI) ctx.ui.notify(halt, "warning")
      else console.error(halt)
      return { block: true, reason: deny, terminate: true }
    }
    return deny ? { block: true, reason: deny } : undefined
  })

  pi.on("tool_result", ({ toolName, input, content }, ctx) => {
    const details = { tool_name: toolName, tool_input: input, tool_response: textOf(content) }
    const { context } = conversationOf(ctx).send("after-tool", details)
    return context ? { content: [...content, { type: "text", text: context }] } : undefined
  })

  pi.on("agent_end", ({ messages }, ctx) => {
    const answer = messages.findLast(({ role }) => role === "assistant")
    if (answer?.stopReason === "aborted" || answer?.stopReason === "error") return
    const content = reasonToGoOn(conversationOf(ctx), textOf(answer?.content))
    const message = { customType: `methodpack-${PACK}`, content, display: true }
    if (content) pi.sendMessage(message, { deliverAs: "followUp", triggerTurn: true })
  })

  pi.on("session_shutdown", (_, { sessionManager }) => end(sessionManager.getSessionId()))
}

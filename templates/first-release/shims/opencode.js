// OpenCode calls every export as a plugin, so there is only this one.
export const Methodpack = async ({ client, directory }) => {
  const created = new Set()
  const parents = new Map()

  function notify(message) {
    client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {})
  }

  // A subagent has a session of its own, but belongs to its parent's conversation.
  function conversationOf(id) {
    if (parents.has(id)) return conversationOf(parents.get(id))
    if (conversations.has(id)) return conversations.get(id)
    const conversation = begin({ session_id: id, cwd: directory }, notify)
    conversation.opening = conversation.send("start", { source: created.has(id) ? "startup" : "resume" }).context
    conversation.contexts = new Map()
    return conversation
  }

  return {
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") {
        const { id, parentID } = properties.info
        if (parentID) parents.set(id, parentID)
        else created.add(id)
      } else if (type === "session.idle") {
        const conversation = conversations.get(properties.sessionID)
        conversation?.send("stop", { last_assistant_message: conversation.answer ?? "" })
      }
    },

    dispose: async () => endAll(),

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parents.has(sessionID)) return
      const conversation = conversationOf(sessionID)
      const { context } = conversation.send("prompt", { prompt: textOf(parts) })
      if (context) conversation.contexts.set(message.id, context)
    },

    // The messages are read afresh for each request, so nothing piles up. The system transform
    // would also send the text with the request for a title.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const prompts = messages.filter(({ info }) => info.role === "user")
      if (!prompts.length || parents.has(prompts[0].info.sessionID)) return
      const { opening, contexts } = conversationOf(prompts[0].info.sessionID)
      const part = (text) => ({ type: "text", text, synthetic: true })
      if (opening) prompts[0].parts.unshift(part(opening))
      for (const { info, parts } of prompts) if (contexts.has(info.id)) parts.push(part(contexts.get(info.id)))
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (conversations.has(sessionID)) conversations.get(sessionID).answer = text
    },

    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      const { deny } = conversationOf(sessionID).send("before-tool", { tool_name: tool, tool_input: args })
      if (deny) throw new Error(deny)
    },

    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const details = { tool_name: tool, tool_input: args, tool_response: result?.output }
      const { context } = conversationOf(sessionID).send("after-tool", details)
      if (!context) return
      // The result of an MCP tool is still in that protocol's shape here.
      if (Array.isArray(result.content)) result.content.push({ type: "text", text: context })
      else result.output += `\n\n${context}`
    },
  }
}

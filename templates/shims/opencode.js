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

  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id)
  // Sessions to abort before their next request. To abort at once would lose the last answer's tokens.
  const halted = new Set()

  async function abortIfHalted(id) {
    if (!halted.delete(id)) return
    // The abort waits for this hook, so the wait for the abort must have an end.
    const aborted = client.session.abort({ path: { id } }).catch(() => {})
    await Promise.race([aborted, new Promise((resolve) => setTimeout(resolve, 3000).unref())])
  }

  return {
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") {
        const { id, parentID } = properties.info
        if (parentID) parents.set(id, parentID)
        else created.add(id)
      } else if (type === "message.updated" && properties.info.role === "assistant") {
        const { id, sessionID, tokens: { input, output, reasoning, cache } = {} } = properties.info
        noteUsage(rootOf(sessionID), id, [input, output, reasoning, cache?.read, cache?.write])
      } else if (type === "session.idle") {
        const conversation = conversations.get(properties.sessionID)
        const text = conversation && reasonToGoOn(conversation, conversation.answer)
        if (!text) return
        const body = { parts: [{ type: "text", text, synthetic: true }] }
        await client.session.promptAsync({ path: { id: properties.sessionID }, body })
      }
    },

    dispose: async () => endAll(),

    "chat.message": async ({ sessionID }, { message, parts }) => {
      halted.delete(sessionID)
      if (parents.has(sessionID)) return
      const conversation = conversationOf(sessionID)
      if (parts.every(({ synthetic }) => synthetic)) return
      const { context, block } = conversation.send("prompt", { prompt: textOf(parts) })
      if (block) {
        notify(block)
        throw new Error(block)
      }
      if (context) conversation.contexts.set(message.id, context)
    },

    // The messages are read afresh for each request, so nothing piles up. The system transform
    // would also send the text with the request for a title.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const prompts = messages.filter(({ info }) => info.role === "user")
      await abortIfHalted(prompts[0]?.info.sessionID)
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
      const details = { tool_name: tool, tool_input: args, ...(parents.has(sessionID) && { agent_id: sessionID }) }
      const { deny, halt } = conversationOf(sessionID).send("before-tool", details)
      if (halt) {
        notify(halt)
        halted.add(sessionID)
      }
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

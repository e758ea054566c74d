// Import only types from @cline/core: loading the package itself takes seconds of the 8 that a plugin has to start.
import type { AgentPlugin, BasicLogger, Message } from "@cline/core";

const NAME = "my-plugin";
let logger: BasicLogger | undefined;

const countWords = (text: string) => text.match(/\S+/g)?.length ?? 0;

/** Runs before every request, on the whole history. Keep it fast, and give the same answer for the same messages. */
function expandShorthand(messages: Message[]): Message[] {
  const expand = (text: string) => text.replace(/\bWC\b/g, "word count");
  return messages.map((message) => {
    const { role, content } = message;
    if (role !== "user") return message;
    if (typeof content === "string") return { ...message, content: expand(content) };
    const blocks = content.map((block) => (block.type === "text" ? { ...block, text: expand(block.text) } : block));
    return { ...message, content: blocks };
  });
}

const plugin: AgentPlugin = {
  name: NAME,
  // Rules and hooks work only if they are named here.
  manifest: { capabilities: ["tools", "commands", "rules", "hooks", "messageBuilders"] },

  setup(api, context) {
    // Cline discards console.log. This goes to ~/.cline/data/logs/cline.log, and `crew check` shows it.
    logger = context.logger;
    logger?.log(`${NAME} is set up`);

    api.registerTool({
      name: "count_words",
      description: "Count the words in a text.",
      inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      execute(input) {
        // Cline does not check the input, and switches a plugin off after five throws in a row. So return errors.
        const text = (input as { text?: unknown } | undefined)?.text;
        return typeof text === "string" ? { words: countWords(text) } : { error: "Give `text` as a string." };
      },
    });
    api.registerCommand({
      name: "words",
      description: "Count the words that follow: /words some text",
      handler: (input) => `${countWords(input)} words`,
    });
    api.registerRule({ id: `${NAME}-counting`, content: "Use count_words to count words. Do not estimate." });
    api.registerMessageBuilder({ name: `${NAME}-shorthand`, build: expandShorthand });
  },

  hooks: {
    // A hook has 3 s. Return { skip: true, reason } to refuse the call.
    beforeTool({ toolCall }) {
      logger?.log(`${NAME} saw a call of ${toolCall.toolName}`);
      return undefined;
    },
  },
};

export default plugin;

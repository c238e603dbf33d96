import { expect, test } from "bun:test";
import { join } from "node:path";
import { useStack } from "../harness";

const stack = useStack();

test("where the person has blocked JavaScript, a form can be filled and a wait ends", async () => {
  const blocked = { profile: { default_content_setting_values: { javascript: 2 } } };
  await Bun.write(join(stack.bbHome, "profiles/work/Default/Preferences"), JSON.stringify(blocked));
  await stack.launch();
  const agent = await (await stack.agent()).bind("work");
  const sent = [];
  const action = stack.site.route(({ url }) => new Response(sent.push(new URL(url).search)));
  await agent.go(
    stack.site.page(`<script>record("ran")</script><style>p { visibility: hidden } :checked + p { visibility: visible; transition: visibility 0s 2s }</style>
      <form action="${action}"><input name=q aria-label=Name><input type=checkbox aria-label=Late><p>Ready</p><button>Send</button></form>`),
  );

  await agent.act(["type", '"Name"', "Ada"], ["click", '"Late"'], ["wait", null, "Ready"], ["click", '"Send"']);

  expect(sent).toEqual(["?q=Ada"]);
  expect(stack.site.take()).toEqual([]);
});

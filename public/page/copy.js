// Chainlit's copy button would copy the text as it was escaped for the page. Copy the agent's own.
let turnId;

window.addEventListener(
  "click",
  ({ target }) => {
    const button = target.closest?.("button");
    const step = button?.closest(".message-content") ? null : button?.closest('[id^="step-"]');
    turnId = step?.id.match(/^step-([\w-]{36})_/)?.[1];
  },
  true,
);

async function answer(id) {
  const response = await fetch(`/turns/${id}/answer.txt`);
  if (!response.ok) throw new Error(response.statusText);
  return new Blob([await response.text()], { type: "text/plain" });
}

const write = navigator.clipboard.write.bind(navigator.clipboard);
navigator.clipboard.write = (items) =>
  write(turnId ? [new ClipboardItem({ "text/plain": answer(turnId) })] : items);

// Asking the user for an answer or a file, and handing a file over.

export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** `take` is called with each file that is chosen, in turn. */
export function pick(take, { accept = "", multiple = false } = {}) {
  const picker = Object.assign(document.querySelector("#picker"), { value: "", accept, multiple });
  picker.onchange = async () => {
    for (const file of [...picker.files]) await take(file);
  };
  picker.click();
}

export async function offer(response, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

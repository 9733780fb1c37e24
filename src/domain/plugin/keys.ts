/** What Herdr binds after the prefix. `config check` says nothing when a command takes one of these over. */
const afterPrefix = {
  help: "?",
  settings: "s",
  detach: "q",
  reload_config: "shift+r",
  open_notification_target: "o",
  workspace_picker: "w",
  goto: "g",
  new_workspace: "shift+n",
  new_worktree: "shift+g",
  rename_workspace: "shift+w",
  close_workspace: "shift+d",
  new_tab: "c",
  rename_tab: "shift+t",
  previous_tab: "p",
  next_tab: "n",
  switch_tab: "1..9",
  close_tab: "shift+x",
  rename_pane: "shift+p",
  edit_scrollback: "e",
  copy_mode: "[",
  focus_pane_left: "h",
  focus_pane_down: "j",
  focus_pane_up: "k",
  focus_pane_right: "l",
  swap_pane_left: "shift+h",
  swap_pane_down: "shift+j",
  swap_pane_up: "shift+k",
  swap_pane_right: "shift+l",
  cycle_pane_next: "tab",
  cycle_pane_previous: "shift+tab",
  split_vertical: "v",
  split_horizontal: "minus",
  close_pane: "x",
  zoom: "z",
  resize_mode: "r",
  toggle_sidebar: "b",
}

export const defaultBindings: ReadonlyMap<string, string> = new Map([
  ["prefix", "ctrl+b"],
  ["remote_image_paste", "ctrl+v"],
  ...Object.entries(afterPrefix).map(([action, key]) => [action, `prefix+${key}`] as const),
])

const synonyms: ReadonlyMap<string, string> = new Map(
  Object.entries({
    control: "ctrl",
    option: "alt",
    meta: "alt",
    cmd: "super",
    command: "super",
    return: "enter",
    escape: "esc",
    bs: "backspace",
    minus: "-",
    comma: ",",
    period: ".",
    slash: "/",
    backslash: "\\",
    quote: "'",
    double_quote: '"',
    "double-quote": '"',
    semicolon: ";",
    colon: ":",
    percent: "%",
    ampersand: "&",
    backtick: "`",
  }),
)

/** Each key that a binding stands for, in one spelling. */
const chords = (binding: string): ReadonlyArray<string> => {
  if (binding.includes("1..9")) return [..."123456789"].flatMap((digit) => chords(binding.replace("1..9", digit)))
  const parts = binding
    .split("+")
    .map((part) => part.trim())
    .flatMap((part) => (/^[A-Z]$/.test(part) ? ["shift", part] : [part]))
    .map((part) => synonyms.get(part.toLowerCase()) ?? part.toLowerCase())
  return [[...new Set(parts)].sort().join("+")]
}

export const overlap = (a: string, b: string): boolean => chords(a).some((chord) => chords(b).includes(chord))

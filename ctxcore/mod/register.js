// The mod: tells `hook.py mod` what happens in Claude Code, and draws what it answers.
// Every rule and every sentence is in Python. ctxcore/scripts/mod_answer.py lists the answer's
// fields, and docs/mod.md describes the whole.

const PATIENCE_MS = 5000
const RETRY_MS = 1000

let command // the way of starting Python that has worked
let memory = {} // Python's notes on this window, which it gets back with each call
let ended // the chat that this window last left
let footer = {} // the terminal's width, and the output of the user's own status line
let lasting = {} // the latest answer
let excuse = '' // for a command that Python does not answer
let timer
let failures = 0 // in a row
let early = [] // answers that came before the session could show them
let asked = 0
let drawn = 0
const blocks = new Map()

async function candidates($) {
  const root = $.plugin.root
  const launch = JSON.parse(await $.fs.read(`${root}/.claude-plugin/launch.json`))
  return launch.pythons.map((python) => [...python, '-ES', `${root}/${launch.script}`, 'mod'])
}

async function snapshot($) {
  return {
    id: await $.session.id(),
    info: await $.session.info(),
    usage: await $.session.usage(),
    model: await $.session.model(),
    cwd: await $.session.cwd(),
    version: (await $.session.version()).version,
    surfaces: await $.session.surfaces(),
    statusLine: await $.settings.read({ key: 'statusLine' }),
    hooks: await $.settings.read({ key: 'hooks' }),
  }
}

// The answer, or undefined. Whatever goes wrong, Claude Code carries on without the mod.
async function askPython($, event, details) {
  const stdin = JSON.stringify({ event, details, memory, ended, footer, ...(await snapshot($)) })
  const env = await $.process.hookEnv()
  // Not from the project's folder, where Windows would look for Python first.
  const options = { stdin, env, cwd: $.plugin.root, timeoutMs: PATIENCE_MS }
  for (const argv of command ? [command] : await candidates($)) {
    try {
      const answer = JSON.parse((await $.process.run(argv, options)).stdout)
      command = argv
      return answer
    } catch (error) {
      debug($, `${argv[0]}: ${error}`)
    }
  }
}

async function consult($, event, details) {
  if (lasting.events && !lasting.events.includes(event)) return undefined
  const number = ++asked
  const answer = await askPython($, event, details).catch(() => undefined)
  if (early) {
    if (answer) early.push(answer)
    return answer
  }
  failures = answer ? 0 : failures + 1
  if (number > drawn) keep($, answer ?? backOff())
  drawn = Math.max(drawn, number)
  if (answer) await act($, answer).catch((error) => debug($, error))
  return answer
}

// A laptop that falls asleep times one call out. After two, nothing waits for Python.
function backOff() {
  const kept = failures === 1 ? lasting : { events: ['timer', 'command'] }
  return { ...kept, wake_ms: RETRY_MS * 2 ** failures }
}

// What holds until the next answer.
function keep($, answer) {
  if (answer.pinned_line !== lasting.pinned_line) $.ui.status(answer.pinned_line)
  if (answer.line !== lasting.line) $.ui.invalidate('ui.render')
  lasting = answer
  timer?.cancel()
  if (answer.wake_ms) timer = $.clock.after(answer.wake_ms, () => consult($, 'timer'))
}

// What happens once.
async function act($, answer) {
  memory = { ...memory, ...answer.memory }
  excuse = answer.excuse ?? excuse
  if (answer.command) await $.command.register(answer.command)
  if (answer.say) say($, answer.say)
  if (answer.report) await show($, answer.report)
  if (answer.draft) await draft($, answer.draft)
  if (answer.toast) $.ui.toast(answer.toast.text, { timeoutMs: answer.toast.ms })
  if (answer.notice) await $.ui.notify(answer.notice.text, { title: answer.notice.title })
}

function debug($, problem) {
  $.ui.log(String(problem), { to: 'debug' })
}

function say($, text) {
  for (const row of text.split('\n').filter(Boolean)) $.ui.log(row)
}

async function show($, text) {
  const id = crypto.randomUUID()
  blocks.set(id, text)
  const { isPlaced } = await $.ui.place({ id })
  if (isPlaced) return
  blocks.delete(id)
  say($, text)
}

// Goes in front of what the box holds, which keeps its images and pastes.
async function draft($, { text, no_box }) {
  await $.prompt.fill({ text: '', mode: 'append', cursor: 0 })
  const { isFilled } = await $.prompt.fill({ text, mode: 'insert' })
  if (!isFilled) await show($, `${no_box}\n${text}`)
}

// For what nothing should wait for.
function mention($, event, e, next) {
  $.clock.after(0, () => consult($, event))
  return next(e)
}

// The answer's `mark` tells the command hooks, which run next, that the event was answered.
async function relay($, e, next) {
  const answer = await consult($, e.hook_event_name, e)
  return next({ ...e, ...answer?.mark })
}

function ask($, { text, header, choices }) {
  return $.ui.ask(text, { header, options: Object.keys(choices) }).then(
    (label) => ({ choice: choices[label] }),
    (error) => ({ error: String(error) }),
  )
}

async function submit($, e, next) {
  const details = { origin: e.origin.kind, text: e.text, turnId: e.turnId }
  let answer = await consult($, 'prompt', details)
  if (answer?.question) answer = await consult($, 'reply', await ask($, answer.question))
  if (!answer?.drop) return next(e)
  // Claude Code puts a dropped prompt back in the box, and it stays there across the command.
  if (answer.run) $.clock.after(0, () => run($, answer.run))
  return { drop: answer.drop }
}

async function run($, name) {
  try {
    await $.command.run({ command: name })
  } finally {
    await consult($, 'ran', { command: name })
  }
}

export function register(on) {
  on('session.start', async ($, e, next) => {
    const waiting = early ?? []
    early = undefined
    for (const answer of waiting) await act($, answer)
    await consult($, 'attach')
    return next(e)
  })
  on('session.end', async ($, e, next) => {
    ended = { reason: e.reason, path: (await $.session.info()).transcriptPath }
    return next(e)
  })
  on('session.state', ($, e, next) => mention($, 'state', e, next))
  on('session.attach', ($, e, next) => mention($, 'attach', e, next))
  on('classic.SessionStart', ($, e, next) => relay($, e, next))
  on('classic.UserPromptSubmit', ($, e, next) => relay($, e, next))
  on('classic.PostToolBatch', ($, e, next) => relay($, e, next))
  on('classic.Stop', ($, e, next) => relay($, e, next))
  on('prompt.submit', ($, e, next) => submit($, e, next))
  on('command.run', { command: 'ctx' }, async ($, e) => {
    const answer = await consult($, 'command', { args: e.args, columns: e.presentation.columns })
    if (!answer) say($, excuse)
    return {} // any text given here would go to the model
  })
  on('ui.render', { component: 'Placed' }, ($, e, next) => {
    const text = blocks.get(e.props.id)
    return text ? h($.ui.resolve(e).Text, {}, text) : next(e)
  })
  on('ui.render', { component: 'StatusLine' }, ($, e, next) => {
    const before = footer
    footer = { columns: e.viewport?.columns, text: e.props.text }
    const text = [e.props.text, lasting.line].filter(Boolean).join('\n')
    const shown = lasting.line ? { ...e, props: { ...e.props, text } } : e
    const isSame = footer.columns === before.columns && footer.text === before.text
    return isSame ? next(shown) : mention($, 'footer', shown, next)
  })
}

// usage: node reference.mjs PATH_OF_THE_REFERENCE_MODULE
// Prints generated cases with the reference's answers, one JSON object a line.
import { pathToFileURL } from 'node:url'

const reference = await import(pathToFileURL(process.argv[2]))

let state = 1
const below = n => {
  state ^= state << 13
  state ^= state >>> 17
  state ^= state << 5
  return (state >>> 0) % n
}
const pick = items => items[below(items.length)]
const some = (most, make) => Array.from({ length: below(most + 1) }, make)
const print = value => console.log(JSON.stringify(value))

// In a template, each word is a choice among the parts between its bars, and ~ is filler.
const TEMPLATES = [
  'context length|window|size limit| exceeded|exceeds|exceed|overflow|overflowed|reached',
  'maximum|max allowed|supported| context length|window|size',
  "request|prompt|input|message|messages is|are| too large|long for this|the| model|model's| context| window|",
  'request|prompt|input|message|messages ~ exceed|exceeds|exceeded|overflow|overflows|is+larger+than ~ ' +
    "the| model|model's| context length|window|",
  'insufficient quota|balance|credit|credits|funds',
  'quota|usage+limit exceeded|exhausted|reached',
  'exceed|exceeds|exceeded|exceeding your|the| current| quota',
  'balance|credit|credits exhausted|depleted',
  'out of credit|credits|budget',
]
const FILLER = ['a', 'of', '12345', '(9 tokens)', 'max_tokens', 'image', 'name', 'x'.repeat(13), 'é', '流', '😀', '.',
  'rate limit', 'thinking', 'retry', 'output', 'invalid', 'timeout', 'api key', 'overloaded', '"', '\\']
const filler = () => some(7, () => pick(FILLER)).join(' ')
const CASES = [text => text, text => text.toUpperCase(), text => text.replace(/./gu, c => (below(2) ? c.toUpperCase() : c))]

for (let made = 0; made < 30000; made++) {
  const words = pick(TEMPLATES).split(' ').map(slot => (slot === '~' ? filler() : pick(slot.split('|'))))
  const separator = pick([' ', ' ', ' ', '_', '-', '  ', '\n', ' '.repeat(50), '\u00a0'])
  const phrase = words.filter(Boolean).join(separator).replaceAll('+', separator)
  const text = pick(CASES)([filler(), phrase, filler()].join(pick([' ', ': ', '_'])))
  const overflow = reference.isContextWindowExceededError(text)
  print({ wording: { text, status: pick([200, 400, 403, 429, 500]), overflow, quota: reference.isQuotaExceededError(text) } })
}

const CODES = ['RATE_LIMIT', 'ABORTED', 'VENDOR_X']
const failure = () => ({
  message: pick(['slow down', 'slow down', '']),
  code: pick([...CODES, '']),
  status: pick([undefined, undefined, 100, 429, 599, 99, 600]),
  providerRetryAfterMs: pick([undefined, 1, 999999, 0]),
  requestId: pick([undefined, 'req_1', 'req_1', '']),
})

function graph() {
  const count = 1 + below(6)
  return Array.from({ length: count }, () => {
    const own = below(4) === 0
    return {
      name: pick(['Error', 'TypeError', '']),
      message: pick(['a', 'a', 'b', 'a: b', 'a [b]', 'Error', '', ' ', '流式', '<circular cause>']),
      own,
      code: pick(own ? CODES : [...CODES, undefined]),
      failure: below(2) ? failure() : undefined,
      cause: below(4) ? below(count) : undefined,
      members: own || below(3) ? [] : some(3, () => below(count)),
    }
  })
}

function errorsOf(nodes) {
  const errors = nodes.map(({ name, message, own, code, failure, members }) => {
    const foreign = () => (members.length ? new AggregateError([], message) : new Error(message))
    return Object.assign(own ? new reference.HarnessError(message, code) : foreign(), { name, code, failure })
  })
  nodes.forEach(({ cause, members }, at) => {
    Object.assign(errors[at], { cause: errors[cause], errors: members.map(member => errors[member]) })
  })
  return errors
}

for (let made = 0; made < 10000; made++) {
  const nodes = graph()
  const [error] = errorsOf(nodes)
  print({ error: { nodes, chain: reference.errorChain(error), failure: reference.normalizeLlmFailure(error) } })
}

// Run by tests/lint-js.
import js from '@eslint/js'
import globals from 'globals'

export default [
  { ignores: ['ctxcore/render/page/vendor/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  {
    files: ['ctxcore/render/page/**/*.js'],
    languageOptions: { globals: { ...globals.browser, d3: 'readonly' } },
  },
  {
    files: ['ctxcore/mod/*.js'],
    languageOptions: { globals: { h: 'readonly', crypto: 'readonly' } },
    // The mod stays thin: rules, thresholds and sentences belong in Python.
    rules: {
      'max-len': ['error', 100],
      'max-lines': ['error', 199],
      'no-magic-numbers': ['error', { ignore: [0, 1, 2] }],
      'no-restricted-syntax': [
        'error',
        { selector: 'Literal[value=/\\w \\w/]', message: 'Words for the user belong in Python.' },
      ],
    },
  },
]

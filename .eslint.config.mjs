// For the mod; run by tests/lint-mod.
import js from '@eslint/js'

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { h: 'readonly', crypto: 'readonly' } },
    rules: {
      eqeqeq: 'error',
      'prefer-const': 'error',
      'max-len': ['error', 100],
      // Rules, thresholds and sentences belong in Python.
      'max-lines': ['error', 199],
      'no-magic-numbers': ['error', { ignore: [0] }],
      'no-restricted-syntax': [
        'error',
        { selector: 'Literal[value=/\\w \\w/]', message: 'Words for the user belong in Python.' },
      ],
    },
  },
]

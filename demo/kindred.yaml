# Galician to English, borrowing from Portuguese. The text is the interface of Scratch and of Element, as their
# volunteers translated it. `npm run demo` unpacks it and copies this file beside it.
source: gl
target: en
related: pt
train:
  - name: Scratch
    gl: scratch-l10n/**/gl.json
    en: scratch-l10n/**/en.json
  - name: Element
    gl: matrix-react-sdk/src/i18n/strings/gl.json
    en: matrix-react-sdk/src/i18n/strings/en_EN.json
  - name: Scratch, Brazilian Portuguese
    pt: scratch-l10n/**/pt-br.json
    en: scratch-l10n/**/en.json
  - name: Scratch, European Portuguese
    pt: scratch-l10n/**/pt.json
    en: scratch-l10n/**/en.json
  - name: Element, Brazilian Portuguese
    pt: matrix-react-sdk/src/i18n/strings/pt_BR.json
    en: matrix-react-sdk/src/i18n/strings/en_EN.json
# There is no `dev` or `test`, so Kindred holds some Galician pairs out, and removes them from the Portuguese too.

import type { Element } from 'hast';
import { Square, SquareCheck } from 'lucide-react';
import { Component, memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { callApi } from '../../state/bridge';
import { Code } from '../code/Code';
import styles from './Markdown.module.css';
import { splitBlocks } from './blocks';
import { webAddress } from './links';
import { attempt } from '../overlays/toast';

/** Parsing can take quadratic time. A block or a text of more characters is shown as it is. */
const MAX_BLOCK = 12_000;
const MAX_TEXT = 60_000;

function Link({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  const url = webAddress(href);
  if (!url) return <span>{children}</span>;
  return (
    <a
      href={url}
      title={url}
      draggable={false}
      onAuxClick={(event) => event.preventDefault()}
      onClick={(event) => {
        event.preventDefault();
        attempt(callApi('desktop.openLink', { url }));
      }}
    >
      {children}
    </a>
  );
}

function CodeBlock({ node }: { node?: Element }): ReactNode {
  const code = node?.children.find((child) => child.type === 'element');
  const text = code?.children.find((child) => child.type === 'text')?.value ?? '';
  const language = /language-([\w+#-]+)/.exec(String(code?.properties.className))?.[1];
  return <Code text={text.replace(/\n$/, '')} language={language} />;
}

/** A message's headings are no part of the window's outline. */
function Heading({ node, children }: { node?: Element; children?: ReactNode }): ReactNode {
  return <p data-heading={node?.tagName}>{children}</p>;
}

const components: Components = {
  a: Link,
  // Loading an image would tell its server whatever the model put into the address.
  img: ({ src, alt }) => <Link href={src}>[{alt ? `Image: ${alt}` : 'Image'}]</Link>,
  pre: CodeBlock,
  input: ({ checked }) => {
    const Box = checked ? SquareCheck : Square;
    return <Box size={13} role="img" aria-label={checked ? 'Done' : 'Not done'} />;
  },
  table: ({ children }) => <table tabIndex={0}>{children}</table>,
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
};
const plugins = [remarkGfm];

/** Shows the text as it is if the parser gives up on it, as on quotes thousands deep. */
class OrPlain extends Component<{ text: string; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    const { text, children } = this.props;
    const isPlain = this.state.failed || text.length > MAX_BLOCK;
    return isPlain ? <p className={styles.plain}>{text}</p> : children;
  }
}

const Block = memo(function Block({ text }: { text: string }): ReactNode {
  return (
    <OrPlain text={text}>
      <ReactMarkdown components={components} remarkPlugins={plugins}>
        {text}
      </ReactMarkdown>
    </OrPlain>
  );
});

interface MarkdownProps {
  text: string;
  /** The text still grows, so only its last block is parsed again. */
  streaming?: boolean;
}

/** For text that nobody vouches for: HTML in it stays text, and nothing in it is fetched. */
export function Markdown({ text, streaming }: MarkdownProps): ReactNode {
  const isSplit = (streaming === true || text.length > MAX_BLOCK) && text.length <= MAX_TEXT;
  const blocks = isSplit ? splitBlocks(text) : [text];
  return (
    <div className={styles.markdown}>
      {blocks.map((block, index) => (
        <Block key={index} text={block} />
      ))}
    </div>
  );
}

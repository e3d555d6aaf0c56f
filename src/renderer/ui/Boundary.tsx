import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../shared/errors';
import { Button } from './controls/Button';
import { EmptyState } from './EmptyState';

/** Keeps a fault in one part of the window from blanking the rest. */
export class Boundary extends Component<{ children: ReactNode }, { problem?: string }> {
  override state: { problem?: string } = {};

  static getDerivedStateFromError(error: unknown): { problem: string } {
    return { problem: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.problem === undefined) return this.props.children;
    return (
      <EmptyState
        icon={CircleAlert}
        title="This could not be shown"
        actions={<Button onClick={() => this.setState({ problem: undefined })}>Try again</Button>}
      >
        <p>{this.state.problem}</p>
        <p>Your teams are not affected. Help › Show log file has more.</p>
      </EmptyState>
    );
  }
}

// Every definition, use and override that javac sees below the current folder. Usage: java References.java

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import javax.lang.model.element.*;
import javax.lang.model.util.ElementFilter;
import javax.tools.*;

public class References {
    public static void main(String[] arguments) throws Exception {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var manager = compiler.getStandardFileManager(null, null, null);
        var root = Path.of("").toAbsolutePath();
        var paths = Files.walk(root).filter(path -> path.toString().endsWith(".java") && !path.endsWith("module-info.java"));
        // Dependencies are missing, so the compiler is told to go on after errors.
        var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-encoding", "UTF-8");
        var task = (JavacTask) compiler.getTask(null, manager, problem -> {}, options, null, manager.getJavaFileObjectsFromPaths(paths.toList()));
        var units = task.parse();
        task.analyze();
        var trees = Trees.instance(task);
        var positions = trees.getSourcePositions();
        var numbers = new HashMap<Element, Integer>();
        for (var unit : units) {
            var text = unit.getSourceFile().getCharContent(true).toString();
            var path = root.relativize(Path.of(unit.getSourceFile().toUri()));
            new TreePathScanner<Void, Void>() {
                // What the compiler made up has no end, or is not spelled out at its place.
                void row(String role, Tree tree, Name name, long from) {
                    row(role, tree, name, from, trees.getElement(getCurrentPath()));
                }

                void row(String role, Tree tree, Name name, long from, Element element) {
                    long end = positions.getEndPosition(unit, tree);
                    if (element == null || name.isEmpty() || from < 0 || end < from) return;
                    var word = Pattern.compile("(?<![\\w$])" + Pattern.quote(name.toString()) + "(?![\\w$])").matcher(text);
                    if (!word.region((int) from, (int) end).find()) return;
                    int number = numbers.computeIfAbsent(element, key -> numbers.size());
                    System.out.println(role + "\t" + path + "\t" + unit.getLineMap().getLineNumber(word.start()) + "\t" + name + "\t" + number);
                }

                void overrides(MethodTree tree, ExecutableElement method, Element type) {
                    for (var parent : task.getTypes().directSupertypes(type.asType())) {
                        var ancestor = task.getTypes().asElement(parent);
                        if (ancestor == null) continue;
                        for (var base : ElementFilter.methodsIn(ancestor.getEnclosedElements())) {
                            if (task.getElements().overrides(method, base, (TypeElement) method.getEnclosingElement())) {
                                row("implementation", tree, tree.getName(), after(tree.getReturnType(), tree), base);
                            }
                        }
                        overrides(tree, method, ancestor);
                    }
                }

                long after(Tree before, Tree tree) {
                    return Math.max(before == null ? -1 : positions.getEndPosition(unit, before), positions.getStartPosition(unit, tree));
                }

                @Override public Void visitClass(ClassTree tree, Void none) {
                    row("code", tree, tree.getSimpleName(), after(tree.getModifiers(), tree));
                    return super.visitClass(tree, none);
                }

                @Override public Void visitMethod(MethodTree tree, Void none) {
                    row("code", tree, tree.getName(), after(tree.getReturnType(), tree));
                    if (trees.getElement(getCurrentPath()) instanceof ExecutableElement method) overrides(tree, method, method.getEnclosingElement());
                    return super.visitMethod(tree, none);
                }

                @Override public Void visitVariable(VariableTree tree, Void none) {
                    if (getCurrentPath().getParentPath().getLeaf() instanceof ClassTree) row("data", tree, tree.getName(), after(tree.getType(), tree));
                    return super.visitVariable(tree, none);
                }

                // A static import has no element of its own. It brings in every member of that name.
                @Override public Void visitImport(ImportTree tree, Void none) {
                    if (tree.isStatic() && tree.getQualifiedIdentifier() instanceof MemberSelectTree select
                            && trees.getElement(new TreePath(getCurrentPath(), select.getExpression())) instanceof TypeElement type) {
                        for (var member : task.getElements().getAllMembers(type)) {
                            if (member.getSimpleName().equals(select.getIdentifier())) {
                                row("use", select, member.getSimpleName(), after(select.getExpression(), select), member);
                            }
                        }
                    }
                    return super.visitImport(tree, none);
                }

                @Override public Void visitIdentifier(IdentifierTree tree, Void none) {
                    row("use", tree, tree.getName(), after(null, tree));
                    return null;
                }

                @Override public Void visitMemberSelect(MemberSelectTree tree, Void none) {
                    row("use", tree, tree.getIdentifier(), after(tree.getExpression(), tree));
                    return super.visitMemberSelect(tree, none);
                }

                @Override public Void visitMemberReference(MemberReferenceTree tree, Void none) {
                    row("use", tree, tree.getName(), after(tree.getQualifierExpression(), tree));
                    return super.visitMemberReference(tree, none);
                }
            }.scan(unit, null);
        }
    }
}
